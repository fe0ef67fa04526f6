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


class Positional(torch.nn.Module):
    """The exporter passes inputs by position, and wants one tensor back."""

    def __init__(self, inner):
        super().__init__()
        self.inner = inner

    def forward(self, input_ids, attention_mask, token_type_ids):
        return self.inner(input_ids, attention_mask=attention_mask, token_type_ids=token_type_ids)[0]


def sample(rows, tokens):
    """A batch with padding: without any, tracing would leave the mask out."""
    ids = torch.randint(10, 1000, (rows, tokens), generator=torch.Generator().manual_seed(0))
    mask = (torch.arange(tokens) < torch.arange(tokens, tokens - rows, -1)[:, None]).long()
    return ids, mask, torch.zeros_like(ids)


def traced(module):
    stream = io.BytesIO()
    torch.onnx.export(
        module,
        sample(2, 12),
        stream,
        dynamo=False,
        opset_version=17,
        do_constant_folding=False,  # It would transpose the weights, which then match no range of the file.
        input_names=list(INPUTS),
        output_names=["output"],
        dynamic_axes={name: {0: "rows", 1: "tokens"} for name in INPUTS},
    )
    return onnx.load_from_string(stream.getvalue())


def stored_tensors(path):
    """Each tensor's (type, offset, length). The file starts with the length of its JSON table."""
    with path.open("rb") as file:
        table = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data_start = file.tell()
    return {
        name: (STORED_TYPES[entry["dtype"]], data_start + span[0], span[1] - span[0])
        for name, entry in table.items()
        if entry.get("dtype") in STORED_TYPES and (span := entry["data_offsets"])
    }


def detach_weights(graph, stored):
    """Half-precision weights get a cast, which onnxruntime carries out once, as it loads the graph."""
    for tensor in graph.initializer:
        name = tensor.name.removeprefix("inner.")
        if name not in stored:
            continue
        tensor.data_type, offset, length = stored[name]
        onnx.external_data_helper.set_external_data(tensor, WEIGHTS, offset, length)
        tensor.ClearField("raw_data")
        if tensor.data_type != onnx.TensorProto.FLOAT:
            cast = onnx.helper.make_node("Cast", [name], [tensor.name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
            tensor.name = name


def use_integers(model):
    """Multiply by the weights in 8 bits. onnxruntime rounds them once, as it loads the graph.

    They keep to 7 bits, since sums of larger ones overflow on processors without VNNI.
    """
    graph, make = model.graph, onnx.helper.make_node
    weights = {tensor.name for tensor in graph.initializer}
    turned = {
        node.output[0] for node in graph.node if node.op_type == "Transpose" and node.input[0] in weights
    }
    graph.initializer.append(onnx.helper.make_tensor("largest", onnx.TensorProto.FLOAT, [], [63]))
    nodes = []
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in turned:
            nodes.append(node)
            continue
        given, weight = node.input
        size, peak, scale, scaled, whole, small = (f"{weight}:{step}" for step in range(6))
        nodes += [
            make("Abs", [weight], [size]),
            make("ReduceMax", [size], [peak], axes=[0], keepdims=0),
            make("Div", [peak, "largest"], [scale]),
            make("Div", [weight, scale], [scaled]),
            make("Round", [scaled], [whole]),
            make("Cast", [whole], [small], to=onnx.TensorProto.INT8),
            make("DynamicQuantizeMatMul", [given, small, scale], node.output, domain="com.microsoft"),
        ]
    graph.ClearField("node")
    graph.node.extend(nodes)
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))


def shorten_names(graph):
    """The exporter names each value by its whole module path, which is most of the file."""
    kept = {"", *(value.name for value in (*graph.input, *graph.output, *graph.initializer))}
    short = {}
    for node in graph.node:
        node.name = node.doc_string = ""
        for names in (node.input, node.output):
            names[:] = [name if name in kept else short.setdefault(name, f"v{len(short)}") for name in names]


def largest_error(graph_bytes, folder, module):
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(folder))
    session = onnxruntime.InferenceSession(graph_bytes, options)
    batch = sample(3, 300)
    named = dict(zip(INPUTS, batch, strict=True))
    (output,) = session.run(
        None, {wanted.name: named[wanted.name].numpy() for wanted in session.get_inputs()}
    )
    with torch.no_grad():
        return abs(output - module(*batch).numpy()).max()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("head", choices=HEADS)
    parser.add_argument("target", type=Path)
    parser.add_argument("--int8", action="store_true", help="Faster, and a little less exact.")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()

    model = HEADS[arguments.head].from_pretrained(folder, attn_implementation="eager", dtype=torch.float32)
    module = Positional(model).eval()
    exported = traced(module)
    detach_weights(exported.graph, stored_tensors(folder / WEIGHTS))
    shorten_names(exported.graph)
    graph_bytes = exported.SerializeToString()

    error = largest_error(graph_bytes, folder, module)
    if error > TOLERANCE:
        raise SystemExit(f"The graph's output differs from torch's by {error}.")
    if arguments.int8:
        use_integers(exported)
        shorten_names(exported.graph)
        graph_bytes = exported.SerializeToString()
        error = largest_error(graph_bytes, folder, module)
    arguments.target.write_bytes(graph_bytes)
    with (folder / WEIGHTS).open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    print(f"{len(graph_bytes):,} bytes; largest error {error:.1e}; sha256 of the weights {checksum}")


if __name__ == "__main__":
    main()
