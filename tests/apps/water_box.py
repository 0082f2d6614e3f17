"""Twenty steps of a small box of water in OpenMM, with a neighbour list and particle-mesh Ewald sums.

With the argument "unstable", the molecules are flexible and the steps too long, so it blows up. With "long", it
takes 300 steps.
"""

import sys

import openmm
from openmm import app, unit

is_unstable = sys.argv[1:] == ["unstable"]
forces = app.ForceField("tip3p.xml")
box = app.Modeller(app.Topology(), [])
box.addSolvent(forces, boxSize=openmm.Vec3(1.5, 1.5, 1.5))
system = forces.createSystem(box.topology, nonbondedMethod=app.PME, nonbondedCutoff=0.7, rigidWater=not is_unstable)
integrator = openmm.LangevinMiddleIntegrator(300, 1, (3.4 if is_unstable else 2) * unit.femtoseconds)
integrator.setRandomNumberSeed(1)
context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("OpenCL"),
                         {"Precision": "single", "OpenCLPlatformIndex": "0", "DeviceIndex": "0"})
context.setPositions(box.positions)
context.setVelocitiesToTemperature(300, 1)
for steps in 1, 59 if is_unstable else 299 if sys.argv[1:] == ["long"] else 19:
    integrator.step(steps)
    print(context.getState(getEnergy=True).getPotentialEnergy())
