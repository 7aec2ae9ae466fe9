"""One network holds many arm movements: by parametric bias, or by multiple timescales."""
