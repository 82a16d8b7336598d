"""Models in the files of other toolkits."""
