"""Read model format 1: two classes, and none of the lists that it was trained with."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from spamglove.messages.templates import SKETCH_BYTES
from spamglove.model.arrays import stored_keys
from spamglove.model.encoder import Encoder
from spamglove.model.heads import Head, LinearHead, RbfHead
from spamglove.model.model import Model
from spamglove.model.policy import Blocking, Policy
from spamglove.model.pooling import Pooling
from spamglove.model.reputation import Reputation
from spamglove.model.seen import Seen
from spamglove.model.slots import FIRST_NGRAM
from spamglove.text.cleaner import Cleaner
from spamglove.text.domains import format_1_domains

_BRANDS = """
adobe aib airbnb airtel amazon amex amzn anpost anz apple aramex ato att auspost axis bankofamerica
barclays bbva bdo binance bofa bpi bradesco caixa canadapost capitalone capitec cashapp chase
chronopost cibc citi citibank coinbase colissimo commbank correios correos costco cra cvs dbs dhl
disney dmv docusign dpd dvla ebay evri ezdrive ezpass facebook fastrak fedex flipkart gcash geico
gmail google gov halifax hdfc hermes hmrc homedepot hsbc icici icloud indiapost inpost instagram
interac irs itau jio kotak kraken laposte ledger linkt lloyds lowes mastercard maybank medicare
metamask microsoft monzo mpesa mygov nab nationwide natwest netflix nhs nubank nzpost ocbc optus
outlook paypal paytm phonepe pnc postnl postoffice rabobank rbc revolut robinhood rogers royalmail
santander sbi scotia shopee singpost sparkasse spotify sunpass telegram telstra tmobile truist txtag
uber ups usaa usbank usps venmo verizon visa vodafone walgreens walmart wellsfargo westpac whatsapp
xfinity yono zelle
"""


def read(head: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> Model:
    """The model in a file. The format tells its kind only by which arrays are empty."""
    slot_weights, calibration = arrays["slot_weights"], head["calibration"]
    encoder = Encoder(
        Cleaner(
            head["cleaning"], stored_keys(arrays, "known_words"), format_1_domains(), wary=False
        ),
        Reputation(_BRANDS.split(), senders=(), listed=np.zeros(0, np.uint32)),
        Pooling(stored_keys(arrays, "word_keys"), arrays["word_weights"]),
        layout=1,
        hashes=len(slot_weights) > 0,
    )
    intercepts, word_table = np.array([head["intercept"]]), arrays["word_table"]
    ngrams = np.roll(slot_weights, FIRST_NGRAM)[:, None]  # the file has structure last
    structure = ngrams[:FIRST_NGRAM].copy()
    ngrams[:FIRST_NGRAM] = 0
    classifier: Head = LinearHead(intercepts, word_table, ngrams, np.ones(1), structure)
    if len(arrays["support_weights"]):
        supports = arrays["support_vectors"], arrays["support_weights"][:, None]
        classifier = RbfHead(intercepts, word_table, *supports, np.array(head["gamma"]))
    cutoffs = (calibration[name] for name in ("threshold", "unsure_low", "unsure_high"))
    policy = Policy(
        classes=("ham", "spam"),
        slopes=np.array([[0.0, calibration["slope"]]]),
        offsets=np.array([0.0, calibration["offset"]]),
        blockings={"spam": Blocking(("spam",), *cutoffs)},
    )
    seen = Seen(arrays["seen"], np.zeros((0, SKETCH_BYTES), np.uint8))
    return Model(encoder, classifier, policy, seen, head["recipe"])
