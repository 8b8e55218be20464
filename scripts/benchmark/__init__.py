"""The corpora, and the comparison of profuse with its peers on them."""
