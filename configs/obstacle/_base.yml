# What the obstacle presets share. `paddlemine train` fills in the dataset and its classes.
architecture: ObstacleYOLO
num_classes: 6
metric: COCO
use_gpu: false
use_ema: true
log_iter: 20
save_dir: output
worker_num: 0
paddlemine:
  fit_anchors: true

ObstacleYOLO:
  backbone: AttendedBackbone
  neck: WeightFreeBiFPN
  head: AnchorHead
  nms: MultiClassNMS
AttendedBackbone:
  attention: SimAM  # or SE, CBAM, CA, ECA, null
SE:
  reduction: 32
ECA:
  kernel_size: 3
MultiClassNMS:
  score_threshold: 0.001
  nms_threshold: 0.65
  nms_top_k: 1000
  keep_top_k: 300

TrainDataset: {name: ObstacleDataSet, dataset_dir: dataset, anno_path: train.json}
EvalDataset: {name: ObstacleDataSet, dataset_dir: dataset, anno_path: val.json, data_fields: [image]}
TestDataset: {name: ImageFolder, dataset_dir: dataset, anno_path: val.json}

TrainReader:
  batch_transforms:
    - PadBoxes: {}
# The input size and the pre-processing are stated here. `paddlemine train` copies them to the other readers.
EvalReader:
  sample_transforms:
    - Decode: {}
    - Letterbox: {size: [640, 640], fill: 114}
    - &normalise
      NormalizeImage: {mean: [0, 0, 0], std: [1, 1, 1], is_scale: true, norm_type: none}
    - Permute: {}
  batch_size: 1
TestReader:
  inputs_def:
    image_shape: [3, 640, 640]
  sample_transforms:
    - Decode: {}
    - Resize: {target_size: [640, 640], keep_ratio: true, interp: 1}
    - Pad: {size: [640, 640], fill_value: [114, 114, 114]}
    - *normalise
    - Permute: {}
  batch_size: 1
