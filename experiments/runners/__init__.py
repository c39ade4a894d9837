"""One runner per task: a method and samples in, what a run stores out."""
