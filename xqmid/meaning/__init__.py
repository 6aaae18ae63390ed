"""Value types, field names, domains, duplicates and keywords: what the mined text means."""
