"""The fake NAO: NAOqi's services, served by the real `qi` library over a simulation."""
