"""The data sets that researchers pull: a snapshot's records as flat tables, with references and terms."""
