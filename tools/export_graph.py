"""Write the ONNX graph of a hub model, without its weights, for src/citewiki/llm/encoders/graphs/.

The graph names byte ranges of the model's own model.safetensors, so users fetch the publisher's file and
run it with no torch. Run this in an environment of its own, with torch, transformers, onnx and onnxruntime:

    python tools/export_graph.py FOLDER classifier src/citewiki/llm/encoders/graphs/NAME.onnx

FOLDER holds config.json and model.safetensors of the revision that citewiki pins. The script prints the
checksum to pin with it, and fails unless the graph's output equals torch's.
"""

import argparse
import hashlib
import io
import json
from dataclasses import dataclass
from pathlib import Path

import onnx
import onnxruntime
import torch
import transformers

WEIGHTS = "model.safetensors"
HEADS = {
    "classifier": transformers.AutoModelForSequenceClassification,
    "embedder": transformers.AutoModel,
    "tagger": transformers.AutoModelForTokenClassification,
}
STORED_TYPES = {"F32": onnx.TensorProto.FLOAT, "F16": onnx.TensorProto.FLOAT16}
INPUTS = ("input_ids", "attention_mask", "token_type_ids")
TOLERANCE = 1e-3


@dataclass(frozen=True)
class StoredTensor:
    """The type of a tensor, and its range of bytes in the file of weights."""

    data_type: int
    offset: int
    length: int


class PositionalModel(torch.nn.Module):
    """Wraps a model for the exporter, which passes inputs by position and expects one tensor back."""

    def __init__(self, inner):
        super().__init__()
        self.inner = inner

    def forward(self, input_ids, attention_mask, token_type_ids):
        return self.inner(input_ids, attention_mask=attention_mask, token_type_ids=token_type_ids)[0]


def sample_batch(*, rows, tokens):
    """Return random inputs with padding. Without padding, tracing would leave the mask out of the graph."""
    ids = torch.randint(10, 1000, (rows, tokens), generator=torch.Generator().manual_seed(0))
    row_lengths = torch.arange(tokens, tokens - rows, -1)
    mask = (torch.arange(tokens) < row_lengths[:, None]).long()
    return ids, mask, torch.zeros_like(ids)


def trace_to_onnx(module):
    stream = io.BytesIO()
    torch.onnx.export(
        module,
        sample_batch(rows=2, tokens=12),
        stream,
        dynamo=False,
        opset_version=17,
        do_constant_folding=False,  # It would transpose the weights, which then match no range of the file.
        input_names=list(INPUTS),
        output_names=["output"],
        dynamic_axes={name: {0: "rows", 1: "tokens"} for name in INPUTS},
    )
    return onnx.load_from_string(stream.getvalue())


def read_stored_tensors(path):
    """Return the floating-point tensors of a safetensors file, by name.

    The file starts with the length of a JSON table, which is followed by the table and then the data.
    """
    with path.open("rb") as file:
        table_length = int.from_bytes(file.read(8), "little")
        table = json.loads(file.read(table_length))
        data_start = file.tell()
    tensors = {}
    for name, entry in table.items():
        if entry.get("dtype") in STORED_TYPES:
            start, end = entry["data_offsets"]
            data_type = STORED_TYPES[entry["dtype"]]
            tensors[name] = StoredTensor(data_type, offset=data_start + start, length=end - start)
    return tensors


def detach_weights(graph, stored_tensors):
    """Replace the weights in the graph by references to the file of weights.

    Half-precision weights get a cast, which onnxruntime carries out once, as it loads the graph.
    """
    for tensor in graph.initializer:
        name = tensor.name.removeprefix("inner.")
        if name not in stored_tensors:
            continue
        stored = stored_tensors[name]
        tensor.data_type = stored.data_type
        onnx.external_data_helper.set_external_data(tensor, WEIGHTS, stored.offset, stored.length)
        tensor.ClearField("raw_data")
        if tensor.data_type != onnx.TensorProto.FLOAT:
            cast = onnx.helper.make_node("Cast", [name], [tensor.name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
            tensor.name = name


def quantize_weights(model):
    """Make the graph multiply by 8-bit weights. onnxruntime rounds them once, as it loads the graph.

    The values keep to 7 bits, since sums of larger ones overflow on processors without VNNI.
    """
    graph = model.graph
    weights = {tensor.name for tensor in graph.initializer}
    transposed_weights = {
        node.output[0] for node in graph.node if node.op_type == "Transpose" and node.input[0] in weights
    }
    graph.initializer.append(onnx.helper.make_tensor("largest", onnx.TensorProto.FLOAT, [], [63]))
    nodes = []
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in transposed_weights:
            nodes += quantized_matmul_nodes(node)
        else:
            nodes.append(node)
    graph.ClearField("node")
    graph.node.extend(nodes)
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))


def quantized_matmul_nodes(matmul):
    """Return the nodes that replace a MatMul. They scale each column of its weight to the integer range."""
    make_node = onnx.helper.make_node
    operand, weight = matmul.input
    magnitude, peak, scale, scaled, rounded, quantized = (f"{weight}:{step}" for step in range(6))
    return [
        make_node("Abs", [weight], [magnitude]),
        make_node("ReduceMax", [magnitude], [peak], axes=[0], keepdims=0),
        make_node("Div", [peak, "largest"], [scale]),
        make_node("Div", [weight, scale], [scaled]),
        make_node("Round", [scaled], [rounded]),
        make_node("Cast", [rounded], [quantized], to=onnx.TensorProto.INT8),
        make_node(
            "DynamicQuantizeMatMul", [operand, quantized, scale], matmul.output, domain="com.microsoft"
        ),
    ]


def shorten_names(graph):
    """Number the inner values. The exporter names each by its module path, which is most of the file."""
    kept_names = {value.name for value in (*graph.input, *graph.output, *graph.initializer)}
    kept_names.add("")  # An empty name stands for an optional input that is left out.
    short_names = {}
    for node in graph.node:
        node.name = ""
        node.doc_string = ""
        for names in (node.input, node.output):
            for position, name in enumerate(names):
                if name not in kept_names:
                    names[position] = short_names.setdefault(name, f"v{len(short_names)}")


def largest_error(graph_bytes, folder, module):
    """Return the largest difference between the outputs of the graph and of torch, on a sample."""
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(folder))
    session = onnxruntime.InferenceSession(graph_bytes, options)
    batch = sample_batch(rows=3, tokens=300)
    tensors = dict(zip(INPUTS, batch, strict=True))
    inputs = {graph_input.name: tensors[graph_input.name].numpy() for graph_input in session.get_inputs()}
    (output,) = session.run(None, inputs)
    with torch.no_grad():
        return abs(output - module(*batch).numpy()).max()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("head", choices=HEADS)
    parser.add_argument("target", type=Path)
    parser.add_argument("--int8", action="store_true", help="Use 8-bit weights: faster, but less exact.")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()

    model = HEADS[arguments.head].from_pretrained(folder, attn_implementation="eager", dtype=torch.float32)
    module = PositionalModel(model).eval()
    exported = trace_to_onnx(module)
    detach_weights(exported.graph, read_stored_tensors(folder / WEIGHTS))
    shorten_names(exported.graph)
    graph_bytes = exported.SerializeToString()

    error = largest_error(graph_bytes, folder, module)
    if error > TOLERANCE:
        raise SystemExit(f"The graph's output differs from torch's by {error}.")
    if arguments.int8:
        quantize_weights(exported)
        shorten_names(exported.graph)
        graph_bytes = exported.SerializeToString()
        error = largest_error(graph_bytes, folder, module)
    arguments.target.write_bytes(graph_bytes)
    with (folder / WEIGHTS).open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    print(f"{len(graph_bytes):,} bytes; largest error {error:.1e}; sha256 of the weights {checksum}")


if __name__ == "__main__":
    main()
