"""Why a model said what it said: SHAP, LIME and maps of its feature spaces."""
