"""Files: instances, traces and minimization problems. `docs/formats.md` describes them."""
