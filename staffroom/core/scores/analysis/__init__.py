"""What is on a page before a job begins: its staves, how it lies, its blur, and whether it holds music."""
