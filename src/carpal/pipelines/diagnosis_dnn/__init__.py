"""Diagnose carpal tunnel syndrome with a neural network, beside regression and the clinical rules."""
