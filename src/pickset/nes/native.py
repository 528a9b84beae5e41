"""Compile a translated cartridge for this processor, keep the result in the user's cache, and call it from Numba."""

import functools
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite
import llvmlite.binding as llvm
from llvmlite import ir
from numba import types

from pickset.compute.kernels import cache_path, data_of, fingerprint, intrinsic, load_compiled, save_compiled
from pickset.nes.cartridge import Cartridge
from pickset.nes.translate import ENTRIES, translate
from pickset.runs.progress import tell

_TRANSLATOR = ("bus", "cartridge", "cpu", "flow", "layout", "native", "opcodes", "translate")  # what decides the code


class NativeCode(NamedTuple):
    """Addresses for `call`. They stay valid while the engine lives, which is as long as the process."""

    power_on: int
    frame: int
    engine: llvm.ExecutionEngine


@functools.cache
def native_code(cartridge: Cartridge) -> NativeCode:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(cpu, features, opt=2, jit=True)
    sources = [Path(__file__).with_stem(name).read_bytes() for name in _TRANSLATOR]
    key = fingerprint(cartridge.sha256, sources, llvmlite.__version__, machine.triple, cpu, features)
    if (code := load_compiled(path := cache_path(f"cartridge-{key}"))) is None:
        cause = "its cached copy was damaged" if path.exists() else "this happens once"
        tell(f"Compiling the game for this processor, which takes some seconds ({cause}).")
        save_compiled(path, code := _compile(cartridge, machine))
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    power_on, frame = map(engine.get_function_address, ENTRIES)
    return NativeCode(power_on, frame, engine)


def _compile(cartridge: Cartridge, machine: llvm.TargetMachine) -> bytes:
    module = llvm.parse_assembly(str(translate(cartridge)))
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_vectorization = options.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    return machine.emit_object(module)


@intrinsic
def call(typing_context: Any, address: types.Type, state: types.Type) -> Any:
    """Inside a kernel: run the native function at `address` on one console's row of bytes."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[ir.Value]) -> None:
        data = data_of(context, builder, state, arguments[1])
        builder.call(builder.inttoptr(arguments[0], ir.FunctionType(ir.VoidType(), [data.type]).as_pointer()), [data])

    return types.void(types.int64, state), emit
