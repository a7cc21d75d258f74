"""The built-in models, in a folder for each task. Importing this package registers them."""

import gistnlp.models.classification.classifier
import gistnlp.models.detectors.evidence_detector
import gistnlp.models.detectors.fast_detector
import gistnlp.models.detectors.gist_sources
import gistnlp.models.from_archive
import gistnlp.models.generation.pretrained_seq2seq
import gistnlp.models.generation.seq2seq
import gistnlp.models.pairs.esim
import gistnlp.models.questions.bidaf
import gistnlp.models.questions.openqa
import gistnlp.models.style.arae
import gistnlp.models.style.cross_aligned
import gistnlp.models.style.editor.model
import gistnlp.models.style.language_model
import gistnlp.models.tagging.crf_tagger
import gistnlp.models.tagging.simple_tagger  # noqa: F401
