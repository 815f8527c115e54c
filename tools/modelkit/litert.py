"""Runs models on desktop LiteRT's reference kernels."""

from collections.abc import Sequence

from modelkit import wheels
from modelkit.isolation import call_isolated
from modelkit.tensors import Array


def run(model: bytes, inputs: Sequence[Array]) -> list[Array]:
    """The model's outputs. Raises IsolatedCallError if LiteRT refuses or aborts."""
    runtime = wheels.litert()

    def infer() -> list[Array]:
        interpreter = runtime.Interpreter(
            model_content=model, experimental_op_resolver_type=runtime.OpResolverType.BUILTIN_REF
        )
        interpreter.allocate_tensors()
        for details, values in zip(interpreter.get_input_details(), inputs, strict=True):
            interpreter.set_tensor(details["index"], values)
        interpreter.invoke()
        return [interpreter.get_tensor(each["index"]) for each in interpreter.get_output_details()]

    return call_isolated(infer)
