"""A stand-in for a NAO: NAOqi's services, served by the real `qi` over a simulation."""
