"""From a URL to bytes: HTTP, cache, politeness, browser and archives."""
