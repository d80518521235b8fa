"""Where the reference and the calibration cases come from: solved cases, or a background corpus."""
