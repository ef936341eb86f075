"""`python -m failproofai`, for an installed package."""

from failproofai.entry import main

main()
