"""Training and predicting on a Dask cluster. It needs the `cluster` extra."""

from wordprint.cluster.connection import Cluster, connect
from wordprint.cluster.prediction import predict_batches
from wordprint.cluster.training import train

__all__ = ["Cluster", "connect", "predict_batches", "train"]
