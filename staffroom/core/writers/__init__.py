"""Telling who wrote a page of music.

The `encoder` describes a page's handwriting, `attribution` judges such descriptions and gives a `verdict`, and
`reports` draws it. `hattori` is a published method to compare with. `training` makes an encoder, and `evaluation`
measures one. Imports point one way: `evaluation` → `training`, `hattori` → `attribution` → `reports` → `encoder`.
"""
