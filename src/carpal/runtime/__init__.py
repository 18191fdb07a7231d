"""What every layer needs in order to run: settings, seeds, workers, progress and safe saves."""
