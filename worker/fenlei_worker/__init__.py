"""The stream worker: documents from Kafka in, labelled events out."""
