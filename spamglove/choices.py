"""The values that options can take. It imports nothing, so that `--help` stays quick."""

CLEANINGS = ("markers", "plain")
FEATURES = ("hybrid", "glove")
CLASSIFIERS = ("logistic", "linear-svm", "rbf-svm")
WEIGHTINGS = ("mean", "tfidf", "evidence")
POOLINGS = ("mean", "root")
COMPARED_FEATURES = ("glove", "glove-tfidf", "hybrid")
COMPARED_CLASSIFIERS = (*CLASSIFIERS, "random-forest")
CUSTOM = "custom"  # as a source of vectors: trained on the messages themselves
DEVICES = ("cpu", "cuda")

INPUT_FORMATS = ("lines", "csv", "tsv", "json", "jsonl", "xml", "zip", "excel", "parquet", "sqlite")
OUTPUT_FORMATS = ("table", "csv", "jsonl")
VECTOR_FORMATS = ("glove", "word2vec", "binary")
BLOCKS = ("spam", "fraud")
OUTCOMES = ("ham", "spam", "unsure")
MAP_METHODS = ("pca", "tsne")
MOST_TO_LABEL = 10_000
