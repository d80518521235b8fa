"""The learners. Each is fitted to features and labels, and gives a score for every label."""
