"""Programs that build the project, and are no part of what ships."""
