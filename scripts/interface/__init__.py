"""The public interface, read from the code: for the references and for the list of its names."""
