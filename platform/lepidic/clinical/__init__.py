"""The clinic's vocabulary: histology, lobes, contrast phases and what a model can predict."""
