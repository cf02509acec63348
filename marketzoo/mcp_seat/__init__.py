"""One seat of a recorded episode, offered over the Model Context Protocol."""
