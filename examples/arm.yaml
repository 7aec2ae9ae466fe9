joints: {urdf: arm.urdf}
