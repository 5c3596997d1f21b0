"""Files and downloads, turned into quads in a store."""
