"""Mathematics alone: a claim in, a result out. It imports nothing else of ours."""
