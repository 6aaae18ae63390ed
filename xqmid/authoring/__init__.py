"""Learning a source into a workspace: at once, or by trying choices on a draft."""
