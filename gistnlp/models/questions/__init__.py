"""Question answering: BiDAF, Lin et al.'s OpenQA, and section 4.3 of the Gist Detector paper."""
