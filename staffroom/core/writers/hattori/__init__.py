"""The patch-based CNN of Hattori, Gutoski, Aquino and Lopes, as published."""
