"""Models that curators define: what a study is, how it is fitted, and its place among the records."""
