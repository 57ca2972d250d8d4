"""The sources' figures and numbers, each as a `Report`."""
