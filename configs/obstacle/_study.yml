# What `paddlemine ablate obstacle` trains, with the figures of Li et al., 2024, on their mine's frames.
format: 1

ablation:
  rows:
    yolov5s: {title: YOLOv5s, config: obstacle/ablation/yolov5s, paper: {score: 73.67, parameters_m: 7.06}}
    augment:
      title: With four augmented copies of each frame
      config: obstacle/ablation/yolov5s
      balance: {share: 1, paste: false}
      reference: yolov5s
      paper: {score: 83.69}
    balance:
      title: With balanced frames in their place, as all rows below
      config: obstacle/ablation/yolov5s
      balance: {}
      reference: augment
      paper: {score: 87.82}
    p2: {title: Adding an output at stride 4, config: obstacle/ablation/p2, balance: {}, reference: balance, paper: {score: 88.49, parameters_m: 7.79}}
    bifpn: {title: Adding Bi-FPN and SSH, config: obstacle/ablation/bifpn, balance: {}, reference: p2, paper: {score: 88.89}}
    simam: {title: Adding SimAM, config: obstacle/ablation/simam, balance: {}, reference: bifpn, paper: {score: 89.40}}
    qfl: {title: Adding QFL, config: obstacle/ablation/qfl, balance: {}, reference: simam, paper: {score: 90.56}}
    siou:
      title: Adding SIoU, the paper's network
      config: obstacle/paper
      balance: {}
      reference: qfl
      paper: &proposed {score: 91.88, parameters_m: 17.80, macs_g: 20.77, fps: 68.7}
    se: {title: SE in place of SimAM, config: obstacle/ablation/se, balance: {}, reference: bifpn, paper: {score: 89.39}}
    cbam: {title: CBAM in place of SimAM, config: obstacle/ablation/cbam, balance: {}, reference: bifpn, paper: {score: 88.54}}
    ca: {title: CA in place of SimAM, config: obstacle/ablation/ca, balance: {}, reference: bifpn, paper: {score: 88.98}}
    eca: {title: ECA in place of SimAM, config: obstacle/ablation/eca, balance: {}, reference: bifpn, paper: {score: 89.40}}
    no_transfer: {title: The paper's network from random weights, config: obstacle/paper, balance: {}, start: random}
    transfer:
      title: The paper's network from a pretrained backbone
      config: obstacle/paper
      balance: {}
      start: pretrained
      reference: no_transfer
  notes:
    - A row with copied frames gets fewer epochs, and so about the same steps.
    - The paper seems to have augmented its validation frames into training, which would explain its gain from that.
    - &size The paper's 17.80 M parameters and 20.77 G do not follow from its text.

baselines:
  rows:
    paper: {title: The paper's network, config: obstacle/paper, paper: *proposed}
    ssd:
      title: SSD on VGG16
      config: obstacle/baselines/ssd
      reference: paper
      paper: {score: 61.37, parameters_m: 24.41, macs_g: 30.68, fps: 176.3}
    faster_rcnn:
      title: Faster R-CNN on ResNet50
      config: obstacle/baselines/faster_rcnn
      reference: paper
      paper: {score: 80.36, parameters_m: 41.37, macs_g: 134.09, fps: 48.0}
    retinanet:
      title: RetinaNet on ResNet50
      config: obstacle/baselines/retinanet
      reference: paper
      paper: {score: 84.50, parameters_m: 36.43, macs_g: 82.45, fps: 38.1}
    yolox_m:
      title: YOLOX-m
      config: obstacle/baselines/yolox_m
      reference: paper
      paper: {score: 82.04, parameters_m: 25.28, macs_g: 36.76, fps: 95.6}
    yolox_tiny:
      title: YOLOX-tiny
      config: obstacle/baselines/yolox_tiny
      reference: paper
      paper: {score: 77.54, parameters_m: 5.03, macs_g: 7.58, fps: 133.0}
    resnet50: {title: The paper's network on ResNet50, config: obstacle/baselines/resnet50, reference: paper, paper: {score: 88.61}}
    repvgg_a0: {title: The paper's network on RepVGG-A0, config: obstacle/baselines/repvgg_a0, reference: paper, paper: {score: 77.70}}
  lacking:
    - title: EfficientDet-d3
      why: PaddleDetection has only its neck
      paper: {score: 78.72, parameters_m: 18.44, macs_g: 108.20, fps: 42.5}
    - title: RepVGG-A2
      why: it is a backbone, and the paper names no head for it
      paper: {score: 83.99, parameters_m: 41.12, macs_g: 57.66, fps: 52.4}
  notes:
    - *size
    - The stock detectors have the paper's input sizes, rounded up to 32, and its network's frames, augmentation and schedule.
