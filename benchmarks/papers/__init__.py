"""Reruns the experiments of the three papers that the classifiers come from."""
