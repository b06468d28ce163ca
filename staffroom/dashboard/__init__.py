"""The Streamlit server: launcher, navigation, access control and components."""
