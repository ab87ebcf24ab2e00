"""The GloVe trainer: vocabulary, co-occurrence counts and AdaGrad."""
