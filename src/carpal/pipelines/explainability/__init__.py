"""SHAP, LIME, permutation importance and maps of the severity stack."""
