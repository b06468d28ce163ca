"""The server around Streamlit: starting it, who may use it, and the components' routes."""
