"""The scorer: it steers a beam over readings, seeing the text of a graph and never its ids."""
