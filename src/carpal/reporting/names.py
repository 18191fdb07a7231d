"""What readers see in place of the names that the code uses."""

_NAMES = {
    "dnn": "Neural network",
    "knn": "Nearest neighbours",
    "mlp": "Multilayer perceptron",
    "svm": "Support vector machine",
    "adaboost": "AdaBoost",
    "naive_bayes": "Naive Bayes",
    "borderline_smote": "Borderline-SMOTE",
    "holdout": "Hold-out",
    "outer": "Outer folds",
    "roc_auc": "ROC AUC",
    "pr_auc": "PR AUC",
    "brier": "Brier score",
    "kappa": "Cohen's kappa",
    "candidate": "Model",
    "spline": "Spline regression",
    "p_gg": "p (GG)",
    "t_p": "p of t",
    "median_se": "Median squared error",
    "p": "p",
    "t": "t",
    "n": "n",
    "df": "df",
    "df1": "df1",
    "df2": "df2",
}
_INITIALS = """adasyn anova auc bctq bmi ci csa cts ece f f1 fss gg h iqr ks lda lime mae mcc mse npv nrs pb pca qda rfe
    rmse roc sd se sgd shap smote sss w"""
_WORDS = {word: word.upper() for word in _INITIALS.split()} | {
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
    "catboost": "CatBoost",
    "mixup": "MixUp",
    "dnn": "network",
    "adam": "Adam",
    "adagrad": "Adagrad",
    "cts6": "CTS-6",
    "r2": "R²",
    "cohens": "Cohen's",
    "rho": "ρ",
    "eta2": "η²",
}


def readable(name: object) -> str:
    """A candidate, metric or column of ours in words: `random_forest` is "Random forest". Not for users' names."""
    if (key := str(name)) in _NAMES:
        return _NAMES[key]
    words = " ".join(_WORDS.get(word, word) for word in key.split("_"))
    return words if words.startswith("p ") else words[:1].upper() + words[1:]
