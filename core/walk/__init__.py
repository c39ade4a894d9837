"""Winner-take-all hashing, the random walker, and the segmenters made of them."""
