"""The seven classifiers that the paper compares.

Scaling and tuning are steps of each estimator, so they only ever see training data. Every
parameter is a JSON value or another estimator, so that a model file can hold the recipe.
"""

from typing import Any

from kgsparql.errors import UsageError

FOREST = "random-forest"
NAMES = ("logistic-regression", "neural-network", "svm", "cart", "k-nn", "naive-bayes", FOREST)


def make(name: str, seed: int) -> Any:
    """An unfitted scikit-learn classifier that has ``predict_proba``."""
    # Imported here because the command line reads NAMES for its help.
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV, StratifiedKFold
    from sklearn.naive_bayes import GaussianNB
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC
    from sklearn.tree import DecisionTreeClassifier

    inner_folds = StratifiedKFold(2, shuffle=True, random_state=seed)

    def scaled(estimator: Any) -> Any:
        return make_pipeline(StandardScaler(), estimator)

    def tuned(estimator: Any, **grid: list[float]) -> Any:
        return GridSearchCV(estimator, grid, scoring="roc_auc", cv=inner_folds, error_score="raise")

    match name:
        case "logistic-regression":
            return scaled(LogisticRegression(solver="newton-cholesky"))
        case "neural-network":
            network = MLPClassifier(
                [16],
                "logistic",
                alpha=0.01,
                learning_rate_init=0.01,
                tol=2e-3,
                max_iter=1000,
                random_state=seed,
            )
            return scaled(network)
        case "svm":
            return scaled(CalibratedClassifierCV(SVC(), cv=inner_folds, ensemble=False))
        case "cart":
            return tuned(DecisionTreeClassifier(random_state=seed), ccp_alpha=[0.01, 0.02, 0.04])
        case "k-nn":
            return scaled(tuned(KNeighborsClassifier(), n_neighbors=[5, 7, 9]))
        case "naive-bayes":
            return GaussianNB()
        case "random-forest":
            return RandomForestClassifier(500, random_state=seed)
    raise UsageError(f"There is no classifier {name!r}. Choose from: {', '.join(NAMES)}.")
