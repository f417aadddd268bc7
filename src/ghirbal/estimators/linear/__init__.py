"""The default estimator: an SVM over character and word n-grams."""
