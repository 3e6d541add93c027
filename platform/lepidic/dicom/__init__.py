"""Read and write DICOM. Tolerant in what it reads, strict in what it writes."""
