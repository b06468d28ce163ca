"""The note-anchored detector of Choi, Coüasnon, Ricquebourg and Zanibbi, with its bootstrapping."""
