"""The default descriptor model: Gaussian processes on features that partdb defines itself."""
