"""Make real CTC logits to decode: sentences spoken by piper, with noise, heard by wav2vec2.

    pip install piper-tts transformers torch scipy
    python benchmarks/make_logits.py sentences.txt logits.npz

The sentences, one a line, must be held out from the language model's text.
"""

import argparse
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from huggingface_hub import hf_hub_download
from piper import PiperVoice
from scipy.signal import resample_poly
from transformers import AutoProcessor, Wav2Vec2ForCTC

VOICE = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
LISTENER = "facebook/wav2vec2-base-960h"
RATE = 16_000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("output")
    parser.add_argument("--snr", type=float, default=10, help="signal to white noise, in dB")
    options = parser.parse_args()

    torch.set_num_threads(1)
    path, settings = (hf_hub_download(VOICE[0], VOICE[1] + end) for end in ("", ".json"))
    voice = PiperVoice.load(path, settings)
    one_thread = onnxruntime.SessionOptions()
    one_thread.intra_op_num_threads = 1
    voice.session = onnxruntime.InferenceSession(path, one_thread)
    processor = AutoProcessor.from_pretrained(LISTENER)
    listener = Wav2Vec2ForCTC.from_pretrained(LISTENER).eval()

    sentences = options.sentences.read_text(encoding="utf-8").splitlines()
    random, heard = np.random.default_rng(0), []
    for sentence in sentences:
        audio = np.concatenate([part.audio_float_array for part in voice.synthesize(sentence)])
        audio = resample_poly(audio, RATE, voice.config.sample_rate)
        audio = audio + random.normal(0, audio.std() * 10 ** (-options.snr / 20), len(audio))
        values = processor(audio, sampling_rate=RATE, return_tensors="pt").input_values
        with torch.inference_mode():
            heard.append(listener(values.float()).logits[0].numpy())
    ids = processor.tokenizer.get_vocab()
    np.savez(
        options.output,
        labels=sorted(ids, key=ids.get),
        sentences=sentences,
        lengths=[len(logits) for logits in heard],
        logits=np.concatenate(heard),
    )


if __name__ == "__main__":
    main()
