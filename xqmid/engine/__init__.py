"""Running XQuery safely. No other package imports saxonche."""
