"""Reading tables of trials and the published data sets."""
